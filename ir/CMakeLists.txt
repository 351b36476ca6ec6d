cudac2c_folder_library(cudac2c_ir m)
