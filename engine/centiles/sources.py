"""The provenance of the built-in centile curves."""

from ..provenance import Provenance

_TAPE = "Head: the largest occipitofrontal circumference, by tape."
_POSTURE = "Length lying before 24 months, then standing height."
_SECONDARY = "The figures come from an abstract or a secondary source."
_POPULATIONS = "Norms of the cephalic index differ by up to 10 points between populations."

WHO_2006 = Provenance(
    "WHO 2006",
    "official",
    population="Healthy breastfed term children in Brazil, Ghana, India, Norway, Oman and the USA",
    sample_size="8,440 children",
    ages="birth to 5 years",
    definitions=f"{_TAPE} {_POSTURE}",
    citation="World Health Organization, Child Growth Standards, 2006",
    limits=("Beyond 3 SD, weight-based scores continue in steps of the 2 to 3 SD distance.",),
)
WHO_2007 = Provenance(
    "WHO 2007",
    "official",
    population="US survey children of 1963 to 1974, joined to the WHO 2006 sample",
    sample_size="22,917 children",
    ages="5 to 19 years (weight to 10)",
    definitions="Standing height.",
    citation="World Health Organization, Growth Reference for 5–19 years, 2007",
    limits=("It has no head circumference.",),
)
CDC_2000 = Provenance(
    "CDC 2000",
    "official",
    population="US children in national surveys of 1963 to 1994",
    sample_size="five national surveys",
    ages="birth to 20 years (head to 36 months)",
    definitions=f"{_TAPE} {_POSTURE}",
    citation="US National Center for Health Statistics, 2000 CDC Growth Charts; "
    "Extended BMI-for-Age Growth Charts, 2022",
    limits=(
        "BMI above the 95th centile follows the 2022 extension.",
        "Weight for stature is not included: from 24 months, use BMI.",
    ),
)
INTERGROWTH = Provenance(
    "INTERGROWTH-21st",
    "official",
    population="Healthy preterm infants in eight countries",
    sample_size="201 infants",
    ages="27 to 64 weeks' postmenstrual age",
    definitions=f"{_TAPE} Length lying.",
    citation="INTERGROWTH-21st, Postnatal Growth Standards for Preterm Infants, 2015",
    limits=(
        "It has no BMI and no weight for length.",
        "Scores can step by 0.4 SD where WHO takes over. That step is not growth.",
    ),
)
CALIPER_INDEX = Provenance(
    "Caliper index norm",
    "published",
    population="Present-day infants",
    sample_size="not known",
    ages="birth to 6 months",
    definitions="100 × head width / head length, on the skin.",
    citation="Boys 83.2 ± 6.55, girls 83.2 ± 5.93; older norms gave 74.4 ± 5.2",
    limits=(
        _SECONDARY,
        _POPULATIONS,
        "A typical index does not exclude synostosis: 87.5% of sagittal cases lay within 2 SD "
        "(PMID 28654600).",
    ),
)
CT_INDEX = Provenance(
    "Likus 2014",
    "published",
    population="Children who had a head CT",
    sample_size="not known",
    ages="birth to 3 years",
    definitions="100 × skull width / skull length, on CT.",
    citation="81.45 ± 7.06; doi 10.1155/2014/502836",
    limits=(_SECONDARY, _POPULATIONS),
)
CT_INDEX_CHINESE = Provenance(
    "Liang 2024, Chinese children",
    "published",
    population="Chinese children who had a head CT",
    sample_size="not known",
    ages="birth to 15 years, used from 3",
    definitions=CT_INDEX.definitions,
    citation="86.6 ± 5.2; doi 10.1186/s12887-024-05173-4",
    limits=(_SECONDARY, _POPULATIONS),
)
