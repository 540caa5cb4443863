"""Results split by a factor or by groups of people, and how each part compares with the baseline."""
