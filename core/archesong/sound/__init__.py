"""Decoding, segmentation, and front ends that turn audio into sets of vectors."""
