"""purge: wipes a text from everywhere that rememo has copied it.

`requests` turns a command into `traces` to look for, and `pending` writes that plan down. `purge`
then applies a `mask` to the state's `tables` and the home's `files`, within its `reach`, and has
`copies` clear the indexes and backups. The `tally` says what was found.
"""
