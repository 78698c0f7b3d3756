"""The built-in executioners. Each is a module with `deal(game, history)`, as a user's is."""
