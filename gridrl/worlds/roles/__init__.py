"""The roles of a world. `grid/` and `tables/` each fill them in their own way.

A role either is made anew whenever it is asked for, or holds neither its world nor the model. So
no role keeps a model alive, and none is copied or pickled with its world.
"""
