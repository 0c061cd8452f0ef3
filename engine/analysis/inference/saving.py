from breakeven.engine.running.inferences import save as save  # SWEEP: use breakeven.engine.running.inferences
