"""What a seat can work out in Wolf: its beliefs, and worlds that fit what it has seen."""
