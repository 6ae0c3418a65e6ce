"""Signs: a style's punctuation, digits, letters and symbols, which is all that is not a hanzi.

lettering   a written sign at the size and weight of the others, and one that RNet draws
deriving    accented letters, the other width of a sign, and vertical forms
typecase    where each of a style's signs comes from
"""
