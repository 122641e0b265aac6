# make -C DIR OUT=/some/build/dir
# Cross-builds the programs that the tests for Windows run. They need no library but OpenCL.dll.
OUT ?= build
CC = x86_64-w64-mingw32-gcc
DLLTOOL = x86_64-w64-mingw32-dlltool
CORPUS = ../../corpus
HEADERS ?= /usr/include/CL
FLAGS = -std=gnu11 -O1 -Wall -static -pthread -I$(CORPUS) -isystem $(OUT)/include -fmacro-prefix-map=../../../=

vpath %.c $(CORPUS) ../../../examples/blur
PROGRAMS = $(patsubst %,$(OUT)/%.exe,cases memory programs order dlopen_app situations visitor app delayed clang importer)

all: $(PROGRAMS) $(OUT)/bcryptprimitives.dll modules

$(OUT)/%.exe: %.c $(wildcard $(CORPUS)/*.h) $(OUT)/opencl.a
	$(CC) $(FLAGS) $< -o $@ $(OUT)/opencl.a

# It loads OpenCL.dll at its first call.
$(OUT)/delayed.exe: cases.c $(wildcard $(CORPUS)/*.h) $(OUT)/opencl.a
	$(CC) $(FLAGS) $< -o $@ $(OUT)/delayed.a

$(OUT)/plugin.dll: plugin.c $(wildcard $(CORPUS)/*.h) $(OUT)/opencl.a
	$(CC) $(FLAGS) -shared $< -o $@ $(OUT)/opencl.a

$(OUT)/importer.exe: importer.c $(OUT)/plugin.dll
	$(CC) $^ -o $@

$(OUT)/bcryptprimitives.dll: bcryptprimitives.c | $(OUT)/opencl.a
	$(CC) -shared $< -o $@

# MinGW must not see the other headers of /usr/include.
$(OUT)/opencl.a:
	mkdir -p $(OUT)/include
	cp -r $(HEADERS) $(OUT)/include
	(echo EXPORTS; grep -oh '^cl[A-Za-z0-9]*' $(HEADERS)/cl.h | sort -u) > $(OUT)/opencl.def
	cd $(OUT) && $(DLLTOOL) --input-def opencl.def --dllname OpenCL.dll --output-delaylib delayed.a --output-lib opencl.a

modules:
	$(MAKE) -C $(CORPUS) OUT=$(OUT) modules

.PHONY: all modules
