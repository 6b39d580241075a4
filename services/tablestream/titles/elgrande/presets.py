"""Ready tournament formats, each in the JSON form of `TournamentFormat`. The first is the default."""

# The tournament spreads the seats evenly, which is of use only if the same seat always starts.
_FULL = {"start_player": "0"}
_SHORT = {"start_player": "0", "length": "short"}
_RELAXED = {"clock": {"allowance": "60s", "bank": "300s"}, "roundTimeLimit": "9000s", "roundBreak": "300s"}

PRESETS: dict[str, dict[str, object]] = {
    "heats": {
        "description": "Three heats at tables of four, then a final for the best four.",
        "stages": [
            {"kind": "STAGE_KIND_HEATS", "rounds": 3, "tableSize": 4},
            {"kind": "STAGE_KIND_FINALS", "cut": 4, "tableSize": 4},
        ],
        "options": _FULL,
        **_RELAXED,
    },
    "wbc": {
        "description": "The shape of the World Boardgaming Championships: three heats at tables of five (four where "
        "needed), up to 25 in semi-finals, and a five-seat final.",
        "stages": [
            {"kind": "STAGE_KIND_HEATS", "rounds": 3, "tableSize": 5},
            {"kind": "STAGE_KIND_FINALS", "cut": 25, "tableSize": 5, "name": "Semi-finals"},
            {"kind": "STAGE_KIND_FINALS", "cut": 5, "tableSize": 5},
        ],
        "tieBreaks": ["TIE_BREAK_WINS", "TIE_BREAK_POINTS", "TIE_BREAK_SHARE", "TIE_BREAK_OPPONENTS_POINTS"],
        "options": _FULL,
        **_RELAXED,
    },
    "swiss": {
        "description": "Four Swiss rounds at tables of four, semi-finals for the best 16, and a final.",
        "stages": [
            {"kind": "STAGE_KIND_SWISS", "rounds": 4, "tableSize": 4},
            {"kind": "STAGE_KIND_FINALS", "cut": 16, "tableSize": 4, "name": "Semi-finals"},
            {"kind": "STAGE_KIND_FINALS", "cut": 4, "tableSize": 4},
        ],
        "options": _FULL,
        **_RELAXED,
    },
    "evening": {
        "description": "Two Swiss rounds of the short game on a quick clock, then a final for the best four.",
        "stages": [
            {"kind": "STAGE_KIND_SWISS", "rounds": 2, "tableSize": 4},
            {"kind": "STAGE_KIND_FINALS", "cut": 4, "tableSize": 4},
        ],
        "options": _SHORT,
        "clock": {"allowance": "30s", "bank": "120s"},
        "roundTimeLimit": "3600s",
        "roundBreak": "120s",
    },
    "league": {
        "description": "Everybody meets everybody at tables of four. All matches start at once, with a day a turn.",
        "stages": [{"kind": "STAGE_KIND_HEATS", "tableSize": 4, "simultaneous": True, "roundRobin": True}],
        "options": _FULL,
        "clock": {"allowance": "86400s", "bank": "259200s"},
        "roundTimeLimit": "7776000s",
    },
}
