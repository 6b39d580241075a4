"""The order in which one process thinks for its seats. It is the backlog's, `infra/seat_queue.lua`, in memory."""

from tablestream.workers.seats import Seat

_PEOPLE_IN_A_ROW = 7


class FairQueue:
    """Tables with people get seven turns in eight, and within each kind accounts take turns."""

    def __init__(self) -> None:
        self._rounds: dict[bool, dict[str, dict[Seat, None]]] = {True: {}, False: {}}
        """By whether they are at tables with people: the accounts in their order, and each one's seats in theirs."""
        self._passed = 0

    def __bool__(self) -> bool:
        return any(self._rounds.values())

    def add(self, seat: Seat) -> None:
        """Put a seat behind the others of whichever of its table's accounts has the fewest."""
        task = seat.table.task
        lanes = self._rounds[task.people]
        lanes.setdefault(min(task.accounts, key=lambda account: len(lanes.get(account, ()))), {})[seat] = None

    def remove(self, seat: Seat) -> None:
        """Take a seat out before its turn."""
        task = seat.table.task
        lanes = self._rounds[task.people]
        for account in task.accounts:
            if seat in lanes.get(account, ()):
                del lanes[account][seat]
                if not lanes[account]:
                    del lanes[account]

    def pop(self) -> Seat:
        """Take out the seat whose turn it is."""
        people, others = self._rounds[True], self._rounds[False]
        lanes = people if people and (not others or self._passed < _PEOPLE_IN_A_ROW) else others
        self._passed = self._passed + 1 if lanes is people and others else 0
        lane = lanes.pop(account := next(iter(lanes)))
        del lane[seat := next(iter(lane))]
        if lane:
            lanes[account] = lane
        return seat
