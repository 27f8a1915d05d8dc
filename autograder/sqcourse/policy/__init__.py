"""What work is worth. Facts and rules go in, and totals come out: no file, clock or database."""
