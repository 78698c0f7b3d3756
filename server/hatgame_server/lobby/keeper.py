"""Put on disk what a room would need after a restart. `reopening.py` reads it back."""

import json
from typing import TYPE_CHECKING

from hatgame_server.lobby.guest import Guest
from hatgame_server.log.rows import Kept

if TYPE_CHECKING:
    from hatgame_server.lobby.room import Room

FLAGS = ("locked", "paused", "spoilers", "closed")


class Keeper:
    def __init__(self, room: "Room", wanted: bool) -> None:
        self._room = room
        self._wanted = wanted
        self._kept: dict[str, int] = {}

    def keep_room(self) -> None:
        room = self._room
        practice = room.practice and room.practice.request
        state = {
            "code": room.code,
            "host_token_hash": room.host_token_hash,
            "request": room.plan.request.model_dump(exclude={"hats"}),
            "practice": practice and practice.model_dump(exclude={"key"}),
            "tables": [sitting.table.id for sitting in room.sittings],
            # A practice may go through any number of tables, and has no host to ask for them.
            "tables_so_far": [] if practice else room.tables_so_far,
            **{flag: getattr(room, flag) for flag in FLAGS},
        }
        self._keep("", state)

    def keep_guest(self, guest: Guest) -> None:
        state = {
            **{name: getattr(guest, name) for name in ("id", "name", "plan", "strategy", "seat")},
            "place": guest.sitting and guest.sitting.table.place,
            "stand_in": guest.stand_in and guest.stand_in.token_hash,
        }
        self._keep(guest.token_hash, state)

    def forget_guest(self, guest: Guest) -> None:
        self._forget(guest.token_hash)

    def forget_room(self) -> None:
        self._forget("")

    def _keep(self, key: str, state: object) -> None:
        if not self._wanted:
            return
        text = json.dumps(state, default=str)
        if self._kept.get(key) != hash(text):  # so that a resume need not wait for the disk
            self._kept[key] = hash(text)
            self._room.outbox.keep(Kept(self._room.id, key, text))

    def _forget(self, key: str) -> None:
        self._kept.pop(key, None)
        if self._wanted:
            self._room.outbox.keep(Kept(self._room.id, key, None))
