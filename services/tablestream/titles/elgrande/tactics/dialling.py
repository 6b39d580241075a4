"""Setting the secret disk. The others' disks are reasoned about, and never read from the imagined table."""

from tablestream.rules import Decision, Seat
from tablestream.rules.tactics import Ratings
from tablestream.titles.elgrande.actions import SetDisk
from tablestream.titles.elgrande.board import CASTILLO, OPEN_REGIONS, REGIONS, Area
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.questions import WhereToDial
from tablestream.titles.elgrande.tactics.outlook import Outlook

_AS_EXPECTED = 0.7
"""The chance that an opponent dials the region whose scoring suits them best."""


def rate(outlook: Outlook, decision: Decision) -> Ratings:
    """Rate each region for a disk."""
    question, seat = decision.question, outlook.seat
    assert isinstance(question, WhereToDial)
    if question.card is Card.DIAL_AND_SCORE:
        ratings = scorings(outlook)
    elif question.card in (None, Card.EVICT):
        count = outlook.board[question.region or CASTILLO][seat]
        ratings = {region: outlook.gain(region, seat, count) for region in OPEN_REGIONS[outlook.table.king]}
        if question.region:
            court = outlook.courts(seat)
            ratings[question.region] = court[outlook.court + count] - court[outlook.court]
    else:
        ratings = losses(outlook, question.card, seat)
    return {SetDisk(region): rating for region, rating in ratings.items()}


def losses(outlook: Outlook, card: Card | None, victim: Seat) -> dict[Area, float]:
    """Return what it is worth if `victim` dials each region that they may, for a card that makes them lose some."""
    held = {region: outlook.board[region][victim] for region in outlook.table.open_regions_of(victim)}
    if card is Card.DIAL_AND_LOSE_TWO:
        held = {region: 2 for region, count in held.items() if count >= 2} or held
    return {region: outlook.gain(region, victim, -count) for region, count in held.items()}


def scorings(outlook: Outlook) -> dict[Area, float]:
    """Return what dialling each region is worth when those dialled once are scored. A second disk blocks one."""
    unpicked, picked_once = dict.fromkeys(REGIONS, 1.0), dict.fromkeys(REGIONS, 0.0)
    for other in outlook.table.opponents(outlook.seat):
        theirs = Outlook(outlook.game, other, outlook.weights).after(outlook.board, 0)
        region = max(REGIONS, key=theirs.scoring)
        picked_once[region] += _AS_EXPECTED * (unpicked[region] - picked_once[region])
        unpicked[region] *= 1 - _AS_EXPECTED
    worth = {region: outlook.scoring(region) for region in REGIONS}
    without_us = sum([worth[region] * picked_once[region] for region in REGIONS])
    return {region: without_us + worth[region] * (unpicked[region] - picked_once[region]) for region in REGIONS}
