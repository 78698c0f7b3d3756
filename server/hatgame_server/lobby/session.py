"""One client's conversation, whatever carries it."""

from hatgame_protocol import requests
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.lobby.lobby import Lobby
from hatgame_server.lobby.peer import Peer, encode, error_notice
from hatgame_server.lobby.room import Room


class Session:
    def __init__(self, lobby: Lobby, peer: Peer) -> None:
        self._lobby = lobby
        self._peer = peer
        self._room: Room | None = None

    def receive(self, text: bytes) -> None:
        try:
            self._handle(requests.parse_request(text))
        except RefusalError as refusal:
            self.refuse(refusal)

    def refuse(self, refusal: RefusalError) -> None:
        # Never logged: an error in mid-round would tell who has tried to answer.
        if self._room:
            self._room.tell(self._peer, error_notice(refusal))
        else:
            self._peer.send(encode(error_notice(refusal)))

    def disconnect(self) -> None:
        if self._room:
            self._room.forget(self._peer)
            self._room = None

    def _handle(self, request: requests.Request) -> None:
        match request:
            case requests.Call() | requests.Calls() | requests.Forfeit():
                self._own_room(request.id).answer(self._peer, request)
            case requests.Join():
                self._enter(request.code, resuming=request.token is not None).join(
                    self._peer, request
                )
            case requests.Watch():
                self._enter(request.code).watch(self._peer)
            case requests.Leave():
                self._own_room().leave(self._peer)
            case requests.Open():
                self._lobby.request_table(request, self._peer)
            case requests.Start():
                self._lobby.room(request.code).start(self._peer, request.host_token)

    def _own_room(self, turn: int | None = None) -> Room:
        if self._room is None:
            raise RefusalError(Code.NOT_SEATED, "this connection holds no seat; join first", turn)
        return self._room

    def _enter(self, code: str, *, resuming: bool = False) -> Room:
        if self._room and self._room.has(self._peer) and not self._room.table.end:
            problem = "this connection is at a table already; use one connection for each seat"
            raise RefusalError(Code.ALREADY_JOINED, problem)
        room = self._lobby.room(code, resuming=resuming)
        self.disconnect()
        self._room = room
        return room
