"""Who sits with the learner: its members, how they are seated, and how they fare."""
