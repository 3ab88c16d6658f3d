"""One colour for each method, throughout the book."""

# (on a light page, on a dark page). The first six follow the palette of Okabe and Ito, which
# was made for colour-blind readers. The rest differ from them in lightness as well as hue.
_HUES = {
    "blue": ("#0072B2", "#4DA3E8"),
    "orange": ("#E69F00", "#F0B030"),
    "green": ("#009E73", "#2BC49A"),
    "red": ("#C8420A", "#F2703F"),
    "pink": ("#CC79A7", "#E39BC4"),
    "sky": ("#56B4E9", "#B0E2FA"),
    "purple": ("#5E0A66", "#A648A0"),
    "olive": ("#66752F", "#DCEE88"),
    "wine": ("#B3124F", "#F2507A"),
    "brown": ("#5F3A00", "#9C6A1E"),
    "violet": ("#B266E8", "#D9C2FF"),
    "grey": ("#8C8C8C", "#9AA0A6"),
    "ink": ("#1A1A1A", "#ECECEC"),
}

_HUE_BY_ROLE = {
    "theory": "ink",
    "truth": "ink",
    "data": "grey",
    "sample average": "blue",
    "constant step": "orange",
    "unbiased step": "green",
    "power step": "pink",
    "greedy": "red",
    "epsilon-greedy": "blue",  # with sample averages; with a constant step it takes that colour
    "small epsilon": "sky",
    "decaying epsilon": "pink",
    "optimistic": "green",
    "ucb": "purple",
    "other ucb": "violet",  # a second setting beside the first
    "softmax": "olive",
    "gradient": "wine",
    "thompson": "brown",
    "yours": "green",
    "indigo": "purple",  # a true indigo would pass for a second blue
}

COLOURS = _HUES | {role: _HUES[hue] for role, hue in _HUE_BY_ROLE.items()}
"""Colour names, by method and by hue, each with its shades for a light and a dark page."""

COLOUR_CYCLE = tuple(_HUES)[:-2]  # for series without a colour; grey and ink are reserved
