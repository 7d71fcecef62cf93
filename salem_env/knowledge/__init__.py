"""What a seat can work out in Salem: its beliefs, and worlds that fit what it has seen."""
