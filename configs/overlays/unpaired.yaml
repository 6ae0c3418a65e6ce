# No labels, and no training character in two styles, as a figure called unpaired must have it.
data: {pairs: never, disjoint: true}
