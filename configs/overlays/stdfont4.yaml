# Like the paper's StdFont-4, with its three tasks. The package has no clerical font, so add
# data.styles.clerical=FILE.
data:
  styles: {kai: kai, song: song, round: round, clerical: "???"}
  tasks: [kai/clerical, clerical/round, song/kai]
