# Whatever the learner has set for their own slow apply.
seconds = 0
