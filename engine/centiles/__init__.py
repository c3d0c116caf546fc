"""Ages, reference tables, scores and forecasts of single measures."""
