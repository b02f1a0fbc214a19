"""The 17 low-level audio descriptors of MPEG-7. `sets` gathers them into front ends."""
