from tests.integration.matchmaking.conftest import club as club
