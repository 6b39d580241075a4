from tests.integration.tournaments.conftest import third_title, venue

__all__ = ["third_title", "venue"]
