"""Any game as a PettingZoo or Gymnasium env."""
