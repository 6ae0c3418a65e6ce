# Ablation: no content loss (Eq. 15).
tnet: {content: 0}
joint: {content: 0}
