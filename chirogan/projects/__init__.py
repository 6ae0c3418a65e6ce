"""The work on a project, from photos to a font. The studio is a page over this.

intake     photos, PDFs, single characters and fonts become samples
correcting labels and boxes that the user puts right
workshop   the style, the draft and the fonts
"""
