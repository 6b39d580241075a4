"""Ready tournament formats, each in the JSON form of `TournamentFormat`. The first is the default."""

_RELAXED = {"clock": {"allowance": "90s", "bank": "600s"}, "roundTimeLimit": "7200s", "roundBreak": "300s"}

PRESETS: dict[str, dict[str, object]] = {
    "duplicate": {
        "description": "Teams of four play the same three deals.",
        "stages": [{"kind": "STAGE_KIND_DUPLICATE", "rounds": 3, "tableSize": 4}],
        **_RELAXED,
    },
    "pairs": {
        "description": "Teams of two play the same four deals.",
        "stages": [{"kind": "STAGE_KIND_DUPLICATE", "rounds": 4, "tableSize": 2}],
        **_RELAXED,
    },
    "championship": {
        "description": "Teams of four play three deals. The best four start afresh on two more, with Sauron on 10.",
        "stages": [
            {"kind": "STAGE_KIND_DUPLICATE", "rounds": 3, "tableSize": 4, "name": "Qualifying"},
            {
                "kind": "STAGE_KIND_DUPLICATE",
                "rounds": 2,
                "tableSize": 4,
                "name": "Final",
                "cut": 4,
                "resetPoints": True,
                "options": {"sauron": "10"},
            },
        ],
        **_RELAXED,
    },
}
