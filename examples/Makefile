# An ordinary CUDA Makefile. To build with no toolkit: make NVCC='cudac2c cc'
NVCC ?= nvcc

blur: blur.cu
	$(NVCC) -O2 -arch=sm_70 -o $@ $<
