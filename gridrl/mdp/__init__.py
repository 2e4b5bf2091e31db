"""The one model of a Markov decision process, and sampling it."""
