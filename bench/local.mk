include bench/python.mk
