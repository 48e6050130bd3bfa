"""purge: wipes a text from everywhere that rememo keeps it, and has the gate keep it out.

`requests` turns a command into `traces` to look for. A `sweep` applies their `mask` to the state's
`rows` and the home's files, and fills in a `report`. `copies` then rebuilds what is derived.
"""
