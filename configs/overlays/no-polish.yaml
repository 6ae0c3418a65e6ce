# The paper's three stages, without our fourth. The other ablations of a stage leave it out too.
stages: [rnet, tnet, joint]
