# For an evaluation: its total is over the 12 directions that the published figures are over.
data:
  tasks: [
    kai/song, kai/round, kai/brush, song/kai, song/round, song/brush,
    round/kai, round/song, round/brush, brush/kai, brush/song, brush/round,
  ]
