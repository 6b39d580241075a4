"""What a stream makes of news that comes late, twice or not at all."""

from tablestream.api.v1.tables_pb2 import MyMatch
from tablestream.infra.redis.published import MatchNews
from tablestream.matchmaking.matches.servicer import Followed
from tablestream.matchmaking.storage.news import MAX_UNREAD, Inbox


def changes(*news):
    followed = Followed(MyMatch(change=MyMatch.CHANGE_STARTED, seats=[1]))
    told = (followed.learn(MatchNews("m", version, awaited, over)) for version, awaited, over in news)
    return [each and MyMatch.Change.Name(each.change).removeprefix("CHANGE_") for each in told]


def test_a_turn_is_told_once_however_many_decisions_it_has():
    news = (1, 0b01, False), (2, 0b10, False), (3, 0b10, False), (4, 0b01, False), (5, 0, True)
    assert changes(*news) == ["STARTED", "YOUR_TURN", None, "WAITING", "FINISHED"]


def test_old_news_is_ignored():
    assert changes((5, 0b01, False), (4, 0b10, False), (5, 0b01, False)) == ["STARTED", None, None]


def test_a_turn_is_told_again_after_versions_were_missed():
    assert changes((1, 0b10, False), (4, 0b10, False)) == ["STARTED", "YOUR_TURN"]


async def test_an_inbox_keeps_the_highest_version_of_each_thing():
    inbox = Inbox()
    for version in (1, 3, 2):
        inbox.put("a", version, f"v{version}")
    batch = await inbox.take()
    assert (batch.latest, batch.gap) == ({"a": (3, "v3")}, False)


async def test_an_inbox_that_isnt_read_stays_small_and_says_that_it_lost_news():
    inbox = Inbox()
    for number in range(3 * MAX_UNREAD):
        inbox.put(str(number), 1, None)
    batch = await inbox.take()
    assert batch.gap
    assert len(batch.latest) <= MAX_UNREAD
