"""What people and agents do with notes. Every change ends in `store.files.writer`."""
