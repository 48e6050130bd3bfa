"""Tie a note to the files and symbols it is about, and tell later whether they still hold.

A prompt that recalls a note imports `verifying`, which loads the rest only for a changed file.
"""

from rememo.core.citations.verifying import verify

__all__ = ["verify"]
