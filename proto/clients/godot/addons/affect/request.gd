extends RefCounted
## One request. [code]var reply: Dictionary = await request.done[/code] waits without blocking.

signal done(reply: Dictionary)

## Empty until the daemon has answered. Then `ok`, and its fields or `error`: {code, message}.
var reply := {}
var body := {}
var called := 0.0
