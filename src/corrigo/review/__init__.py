"""What to ask, how good the result is and when to stop, for any kind of model."""

# Here, so that the command line can list them without loading NumPy. The first of each is the default.
STRATEGIES = ("auto", "goodness", "entropy", "random")
SAMPLINGS = ("stratified", "walk", "uniform")
