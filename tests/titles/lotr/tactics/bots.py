"""Lets the tactics decide in a scene."""

from random import Random

from tablestream.titles.lotr.pieces import Card
from tablestream.titles.lotr.title import TITLE

TACTICS = TITLE.tactics
PLAIN = [Card.WHITE_HIDE, Card.GREY_FRIEND]


def choice(scene, seat=None):
    """Return what a seat, or else the first one awaited, would do in a game that it imagines."""
    seat = scene.game.required()[0].seat if seat is None else seat
    return TACTICS.greedy(scene.game.redeal(seat, Random(0)), scene.game.decisions(seat), Random(0))


def play_while(scene, going_on):
    """Have bots play every seat while `going_on()`. Return their moves."""
    moves = []
    while not scene.game.over and going_on():
        seat = scene.game.required()[0].seat
        moves.append((seat, choice(scene, seat)))
        scene.do(*moves[-1])
    return moves


def hands(**special):
    """Return two plain cards for each of four hobbits, and more for those named."""
    return {seat: PLAIN + special.get(name, []) for seat, name in enumerate(("frodo", "sam", "pippin", "merry"))}
