"""Lays out the cases of a suite."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from faultyard.cases.draw import draw_case, shared_worlds
from faultyard.records.case import Case
from faultyard.records.errors import InputError
from faultyard.records.fault import Fault
from faultyard.records.telemetry import Level
from faultyard.records.truth import Kind
from faultyard.sim.streams import fraction, number

_ID_DIGITS = 13


class _Slot(NamedTuple):
    kind: Kind
    fault: Fault
    turn: int
    partner: Fault | None = None

    def names(self) -> tuple[object, ...]:
        return self.kind, self.fault.id, self.turn, self.partner.id if self.partner else ""


class Plan:
    """A case depends only on the seed, its kind, its faults and its turn, so adding a fault moves no other.

    Cases come in the order of their ids, which are hashes: the order says nothing about what is in them.
    """

    def __init__(
        self,
        faults: Sequence[Fault],
        *,
        seed: int,
        cases: int,
        controls: float,
        compound: float,
        telemetry: Level,
    ) -> None:
        self._faults = sorted(faults, key=lambda fault: fault.id)
        self._seed = seed
        self._telemetry: Level = telemetry
        self._compound = compound
        self._partners = {
            fault.id: [other for other in self._faults if compound and shared_worlds(fault, other)]
            for fault in self._faults
        }
        if compound and not any(self._partners.values()):
            raise InputError(
                "compound: no two of these faults share a world and no setting; add a fault, or set it to 0"
            )
        self._faulted = cases * len(faults)
        total_controls = int(self._faulted * controls + 0.5)
        self._near_misses = (total_controls + 1) // 2
        # One number per case is all that is kept, so that a plan of millions stays small.
        self._order = sorted(range(self._faulted + total_controls), key=self._id_number)

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Case]:
        return map(self._case, self._order)

    def find(self, case_id: str) -> Case | None:
        return next((self._case(place) for place in self._order if self._id(place) == case_id), None)

    def _slot(self, place: int) -> _Slot:
        kind: Kind = "faulted"
        if place >= self._faulted + self._near_misses:
            kind, place = "healthy", place - self._faulted - self._near_misses
        elif place >= self._faulted:
            kind, place = "near_miss", place - self._faulted
        turn, which = divmod(place, len(self._faults))
        fault = self._faults[which]
        if kind == "faulted" and (partners := self._partners[fault.id]):
            # Evenly spaced turns get a partner, so that the share is met and not just expected.
            phase = fraction(self._seed, "compound", fault.id)
            if int((turn + 1) * self._compound + phase) > int(turn * self._compound + phase):
                return _Slot(kind, fault, turn, partners[number(self._seed, fault.id, turn) % len(partners)])
        return _Slot(kind, fault, turn)

    def _id_number(self, place: int) -> int:
        return number(self._seed, "id", *self._slot(place).names()) >> 1

    def _id(self, place: int) -> str:
        return f"{self._id_number(place):0{_ID_DIGITS}x}"

    def _case(self, place: int) -> Case:
        slot = self._slot(place)
        faults = [] if slot.kind == "healthy" else [slot.fault]
        worlds = slot.fault.worlds
        if slot.partner:
            faults.append(slot.partner)
            worlds = shared_worlds(slot.fault, slot.partner)
        seed = number(self._seed, "seed", *slot.names())
        return draw_case(
            self._id(place), seed, slot.kind, worlds[seed % len(worlds)], faults, self._telemetry
        )
