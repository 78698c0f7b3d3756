"""The house: a server's child process, which runs its bots and coaches, and ranks their plans.

Run as `python -m hatgame_clients.house [NAME=STRATEGY ...]`, it offers those and every installed
strategy. It speaks JSON lines, and first writes `{"strategies": [...]}` or `{"error": "..."}`.

    {"ask": n, "game": {...}, "strategy": name or null, "lesson": ...}     which to play or teach
        -> {"ask": n} with the fields of an `Offer`, or with an "error"
    {"to": n, "role": {"room": ..., "strategy": ..., "coach": ...}}     make or recast n
    {"to": n, "message": {...}}     what n's seat was sent -> {"from": n, "message": {...}}
    {"to": n}                       n is done
"""
