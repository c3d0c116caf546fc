"""One palette, after Okabe and Ito's, that colour-blind readers can tell apart on light or dark."""

CHILD = "#1c7ed6"
FLAG = "#e8590c"
LINE = "#8792a2"
BAND = "rgba(135, 146, 162, 0.13)"
FAN = "rgba(28, 126, 214, 0.20)"
GHOST = "#56b4e9"
SKIN_TONE = "#e9c9ae"
SKIN = [[0, SKIN_TONE], [0.45, "#d2927f"], [1, "#6b4a3f"]]
BONE = "#e8e0cc"
SERIES = ("#0089cf", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#8792a2")
BONES = ("#8792a2", "#e69f00", "#f0c050", "#0072b2", "#56b4e9", "#009e73", "#cc79a7", "#cc79a7")
"""By bone label. Left and right are shades of one hue."""
SEQUENTIAL = [[0, "#3b2f7f"], [0.35, "#2a788e"], [0.7, "#4ac16d"], [1, "#fde725"]]
DIVERGING = [[0, "#2166ac"], [0.27, "#8ec0de"], [0.5, "#f4f1ec"], [0.73, "#f2a582"], [1, "#b2182b"]]
