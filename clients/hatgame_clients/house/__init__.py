"""The house: a server's child process, which runs its bots and coaches, and the studio.

Run as `python -m hatgame_clients.house [NAME=STRATEGY ...]`, it offers those and every installed
strategy. It speaks JSON lines, and first writes `{"strategies": [...]}` or `{"error": "..."}`.

    {"ask": n, "game": {...}, "strategy": name or null, "lesson": ...}     which to play or teach
        -> {"ask": n} with the fields of an `Offer`, or with an "error"
    {"ask": n, "plan": name}        -> {"ask": n, "file": ...}, which the question above may carry
    {"ask": n, "job": {...}, "rank": ...}     a job for the studio, and its place in the queue
        -> {"ask": n, "news": {...}} any number of times, and then a "result" or an "error"
    {"ask": n}                      whoever asked has left
    {"to": n, "role": {"room": ..., "strategy": ..., "coach": ...}}     make or recast n
    {"to": n, "message": {...}}     what n's seat was sent -> {"from": n, "message": {...}}
    {"to": n}                       n is done
"""
