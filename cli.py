"""The ``calvaria`` command: parsing and printing only."""

import atexit
import gc
import inspect
import io
import json
import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from . import engine
from .engine.errors import AmbiguousInputError, InputError
from .engine.io.files import keep_inputs
from .engine.kinds import KINDS
from .engine.store.home import sweep_sessions

if TYPE_CHECKING:
    from .engine.result import Result

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
Demo = Annotated[bool, typer.Option("--demo", help="Open to anyone; nothing outlives a session.")]
Workers = Annotated[int, typer.Option(min=1, help="The number of server processes.")]
Ref = Annotated[
    str, typer.Argument(metavar="REF", help="who, cdc, down, head, or a reference file.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Its suffix sets the format.")]
Age = Annotated[str | None, typer.Option(help="Such as 14d, 6w, 6mo or 1.5y.")]
Sex = Annotated[str | None, typer.Option(help="M or F.")]
Gestation = Annotated[str | None, typer.Option(help="Such as 32+4. By default, term.")]
Landmarks = Annotated[
    Path | None, typer.Option(help="A file of landmarks, in place of those found.")
]
Series = Annotated[str | None, typer.Option(help="Which DICOM series: a number or description.")]
Centiles = Annotated[str, typer.Option("--reference", "-r", help="who, cdc, down, or a file.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a Dask cluster.")]
Value = Annotated[str | None, typer.Option(metavar="COLUMN", help="The measure of centiles.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=HEADER", help="Which column holds a field."),
]
Units = Annotated[
    list[str] | None,
    typer.Option(
        "--unit",
        metavar="[FIELD=]UNIT",
        help="The unit of a field's bare numbers or, alone, of a mesh: mm, cm, inches or m.",
    ),
]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="For dates like 01/02/2026.")]
Sheet = Annotated[str | None, typer.Option(help="Which sheet of a workbook.")]
MaleCode = Annotated[int | None, typer.Option(min=0, max=2, help="The number that means male.")]


def _choices(
    column: Columns = None,
    unit: Units = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    male_code: MaleCode = None,
) -> "engine.Choices":
    return engine.Choices(_pairs(column), _pairs(unit), date_order, male_code, sheet)


def _reads_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the options of `_choices`, and hand the command their result as ``choices``.

    A command that takes a ``mesh_unit`` gets the ``--unit`` that names no field.
    """
    own, options = (inspect.signature(one).parameters for one in (command, _choices))

    @wraps(command)
    def run(**given: Any) -> None:
        if "mesh_unit" in own:
            units = given["unit"] or []
            if len(bare := {one for one in units if "=" not in one}) > 1:
                raise InputError("Give one unit for the mesh.")
            given |= {
                "mesh_unit": next(iter(bare), None),
                "unit": [one for one in units if one not in bare],
            }
        choices = _choices(**{name: given.pop(name) for name in options})
        command(**given, choices=choices)

    shown = [
        one for name, one in {**own, **options}.items() if name not in ("choices", "mesh_unit")
    ]
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    return run


@app.callback(invoke_without_command=True)
def default(
    context: typer.Context,
    host: Host = "127.0.0.1",
    port: Port = 8050,
    demo: Demo = False,
    workers: Workers = 2,
) -> None:
    """Normative references for the growing head. With no command, serve the dashboard."""
    if context.invoked_subcommand is None:
        serve(host, port, demo, workers)


@app.command()
def serve(
    host: Host = "127.0.0.1", port: Port = 8050, demo: Demo = False, workers: Workers = 2
) -> None:
    """Serve the dashboard."""
    from .app import create_app
    from .server.run import run
    from .server.settings import Settings

    settings = Settings.from_environment(demo=demo)
    run(create_app(settings).server, settings, host=host, port=port, workers=workers)


@app.command()
def health(port: Port = 8050) -> None:
    """Exit with status 0 if the dashboard on this machine answers."""
    from .server.health import answers

    raise typer.Exit(0 if answers(port) else 1)


@app.command()
@_reads_a_table
def score(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A table of visits.")],
    reference: Centiles = "who",
    output: Output = None,
    choices: Any = None,
    sex: Sex = None,
    gestation: Gestation = None,
    tape_error: Annotated[
        float | None, typer.Option(min=0.01, max=3, help="The SD of a tape measurement, in cm.")
    ] = None,
) -> None:
    """Add z-scores, centiles and notes to a table. Without -o, print it as CSV."""
    from .engine.io.export import write_csv, write_table

    keep_inputs([output], [table, reference])
    scored = engine.score(
        table,
        reference,
        choices,
        tape_error=None if tape_error is None else f"{tape_error}cm",
        sex=sex,
        gestation=gestation,
    )
    remarks = scored.attrs.pop("remarks")
    if output:
        write_table(scored, output)
    else:
        write_csv(scored, sys.stdout.buffer)
    _say(*remarks)


@app.command()
@_reads_a_table
def measure(
    scans: Annotated[list[Path], typer.Argument(metavar="SCAN...", help="Or a table of scans.")],
    age: Age = None,
    sex: Sex = None,
    gestation: Gestation = None,
    landmarks: Landmarks = None,
    series: Series = None,
    reference: Centiles = "who",
    head: Annotated[str, typer.Option(help="The reference of heads to compare with.")] = "head",
    as_json: Json = False,
    output: Output = None,
    surface: Annotated[Path | None, typer.Option(help="Write the measured surface.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write a PDF.")] = None,
    bone: Annotated[bool, typer.Option("--bone", help="The mesh is of a skull.")] = False,
    mesh_unit: str | None = None,
    choices: Any = None,
) -> None:
    """Measure a 3D photo, a CT or an MRI, and compare it with the norm."""
    from .engine.cohorts.scans import scans_in
    from .engine.cohorts.sources import is_table

    keep_inputs([output, surface, report], [*scans, landmarks, reference, head])
    several = scans[1:] or scans_in(scans[0])[1:]
    if (surface and is_table(scans[0])) or ((surface or report) and several):
        raise InputError(
            "--surface and --report take one scan. --report also takes a table of one child's."
        )
    result = engine.measure(
        *scans,
        sex=sex,
        age=age,
        gestation=gestation,
        landmarks=landmarks,
        series=series,
        reference=reference,
        head=head,
        unit=mesh_unit,
        bone=bone,
        choices=choices,
        progress=_progress,
    )
    if result.shape and surface:
        result.shape.write(surface)
    if report:
        from .components.report import write_report
        from .components.scan.report import result_report

        write_report(result_report(result), report)
    _deliver(result, output, as_json)


@app.command()
@_reads_a_table
def project(
    reference: Ref,
    subject: Annotated[Path | None, typer.Argument(metavar="SUBJECT")] = None,
    age: Age = None,
    sex: Sex = None,
    to_age: Age = None,
    circumference: Annotated[
        str | None, typer.Option(help="Of a skull's head, such as 56cm.")
    ] = None,
    side: Annotated[str | None, typer.Option(help="Of a joint: left or right.")] = None,
    gestation: Gestation = None,
    landmarks: Landmarks = None,
    series: Series = None,
    treated: Annotated[bool, typer.Option("--treated", help="After surgery or a helmet.")] = False,
    centiles: Annotated[str | None, typer.Option(help="That a head's size follows: who.")] = None,
    fused: Annotated[
        str | None,
        typer.Option(
            help="Grow a scan with this suture fused: sagittal, metopic, left_coronal or right_coronal."
        ),
    ] = None,
    output: Output = None,
    as_json: Json = False,
    mesh_unit: str | None = None,
    choices: Any = None,
) -> None:
    """Compare a subject with a reference, and predict its shape."""
    keep_inputs([output], [reference, subject, landmarks, centiles])
    result = engine.project(
        reference,
        subject,
        sex=sex,
        age=age,
        to_age=to_age,
        gestation=gestation,
        landmarks=landmarks,
        series=series,
        unit=mesh_unit,
        side=side,
        circumference=circumference,
        treated=treated,
        centiles=centiles,
        fused=fused,
        progress=_progress,
        choices=choices,
    )
    _deliver(result, output, as_json)


@app.command()
@_reads_a_table
def fit(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=", ".join(KINDS))],
    cohort: Annotated[
        Path, typer.Argument(metavar="COHORT", help="A table, or a folder of files.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The reference file to write.")],
    method: Annotated[str | None, typer.Option(help="By default, the kind's best.")] = None,
    value: Value = None,
    title: Annotated[str, typer.Option(help="By default, the cohort file's name.")] = "",
    keep_size: Annotated[
        bool, typer.Option("--keep-size", help="Leave size in a shape model.")
    ] = False,
    group: Annotated[
        str | None, typer.Option(help="The column of groups of shapes to tell apart.")
    ] = None,
    site: Annotated[str | None, typer.Option(help="The column of sites, for centiles.")] = None,
    covariate: Annotated[list[str] | None, typer.Option(help="A column for a linear term.")] = None,
    base: Annotated[
        str | None, typer.Option(help="A reference of centiles to adapt, such as who.")
    ] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Mark the cohort as simulated.")
    ] = False,
    exclude: Annotated[list[str] | None, typer.Option(help="An observation to leave out.")] = None,
    scheduler: Scheduler = None,
    choices: Any = None,
) -> None:
    """Build a reference from a cohort."""
    fitted = engine.fit(
        kind,
        cohort,
        output,
        method=method,
        value=value,
        title=title,
        keep_size=keep_size,
        group=group,
        site=site,
        covariate=covariate or (),
        base=base,
        simulated=simulated,
        exclude=exclude or (),
        scheduler=scheduler,
        progress=_progress,
        choices=choices,
    )
    _say(*fitted.remarks)
    print(*fitted.reference.validation.sentences, sep="\n")


@app.command()
@_reads_a_table
def validate(
    reference: Ref,
    cohort: Annotated[
        Path | None, typer.Argument(metavar="COHORT", help="By default, the fit's own.")
    ] = None,
    value: Value = None,
    as_json: Json = False,
    scheduler: Scheduler = None,
    choices: Any = None,
) -> None:
    """Report a reference's held-out accuracy and calibration."""
    found = engine.validate(
        reference, cohort, value=value, scheduler=scheduler, choices=choices, progress=_progress
    )
    _deliver(found, None, as_json)


@app.command()
def methods(reference: Ref) -> None:
    """Print a reference's methods, with its citations."""
    print(engine.methods(reference))


@app.command()
def export(
    reference: Ref, output: Annotated[Path, typer.Option("--output", "-o", help=".csv or .xlsx")]
) -> None:
    """Write a centile reference as an LMS table."""
    from .engine.centiles.lms_tables import lms_table
    from .engine.centiles.reference import CentileReference
    from .engine.io.export import write_table
    from .engine.library import open_reference

    keep_inputs([output], [reference])
    write_table(
        lms_table(open_reference(reference).as_type(CentileReference, "It has no LMS table.")),
        output,
    )


@app.command("import")
@_reads_a_table
def import_table(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Columns sex, age, L, M and S.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The reference file to write.")],
    measure: Annotated[
        str | None, typer.Option(help="head, length, weight, bmi or your own.")
    ] = None,
    title: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    sex: Annotated[str | None, typer.Option(help="Of a table of one sex: M or F.")] = None,
    choices: Any = None,
) -> None:
    """Turn an LMS table into a reference."""
    from .engine.library import open_reference
    from .engine.visits.categories import parse_sex

    keep_inputs([output], [table])
    entry = open_reference(
        table, title=title, measure=measure, sex=parse_sex(sex) if sex else None, choices=choices
    )
    entry.write(output)
    _say(*(f"{s.label}, {s.ages}. {s.definitions}" for s in entry.reference.sources))


def main() -> None:
    """Bad input exits with status 2 and one message."""
    # The libraries load many lasting objects. Tracing them, again and at exit, costs a fifth
    # of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(
            stream, io.TextIOWrapper
        ):  # a redirected one would take the system's code page
            stream.reconfigure(encoding="utf-8")
    sweep_sessions()
    try:
        app(prog_name="calvaria")
    except InputError as error:
        hint = (
            f" Use {error.flag}." if isinstance(error, AmbiguousInputError) and error.flag else ""
        )
        _say(f"calvaria: {error}{hint}")
        sys.exit(2)
    except BrokenPipeError:  # the reader of a pipe has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _deliver(result: "Result", output: Path | None, as_json: bool) -> None:
    if output:
        result.write(output)
    if sys.stderr.isatty():
        print("\033[K", end="", file=sys.stderr, flush=True)
    _say(*result.remarks)
    print(json.dumps(result.data, indent=1, allow_nan=False) if as_json else result.text)


def _pairs(items: list[str] | None) -> dict[str, str]:
    for item in items or []:
        if "=" not in item:
            raise InputError(f"“{item}” is not of the form FIELD=VALUE.")
    return dict(item.split("=", 1) for item in items or [])


def _progress(share: float, step: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{share:4.0%} {step}\r", end="", file=sys.stderr, flush=True)


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
