"""One visitor's settings: their types, their link, and their undo history."""
