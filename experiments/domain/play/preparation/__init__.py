"""What a study may ask between consent and the first trial: answers to questions, and a measurement of the screen."""
