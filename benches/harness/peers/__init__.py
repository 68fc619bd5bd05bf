"""Programs that play a flow with another tool: `python -m harness.peers.NAME SERIAL FLOW`."""
