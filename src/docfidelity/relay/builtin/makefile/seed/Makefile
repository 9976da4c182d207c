# Firmware, host tools and manual of the greenhouse controller.
# Run `make help` for the tasks. Settings can be overridden in site.mk.

-include site.mk

PROJECT := greenhouse
RELEASE := 3.7.2
BOARD ?= rev_c
PORT ?= /dev/ttyACM0
BAUD ?= 115200
OUT := out/$(BOARD)
REVISION := $(shell git rev-parse --short HEAD)

CROSS ?= arm-none-eabi-
TARGET_CC = $(CROSS)gcc
OBJCOPY = $(CROSS)objcopy
SIZE = $(CROSS)size
HOST_CC ?= cc
PYTHON ?= python3

WARNINGS := -Wall -Wextra -Wshadow -Wconversion
TARGET_FLAGS := -std=c17 $(WARNINGS) -mthumb -ffunction-sections
HOST_FLAGS := -std=c17 $(WARNINGS) -O1 -fsanitize=address,undefined
DEFINES = -DRELEASE=\"$(RELEASE)\" -DREVISION=\"$(REVISION)\"
LINK_FLAGS = -Wl,--gc-sections -Wl,-Map=$(OUT)/$(PROJECT).map -T boards/$(BOARD).ld

# The first boards have half the flash and no floating-point unit.
ifeq ($(BOARD),rev_a)
  TARGET_FLAGS += -mcpu=cortex-m0plus
  FLASH_LIMIT := 65536
else ifeq ($(BOARD),rev_b)
  TARGET_FLAGS += -mcpu=cortex-m3
  FLASH_LIMIT := 131072
else
  TARGET_FLAGS += -mcpu=cortex-m4 -mfloat-abi=hard
  FLASH_LIMIT := 262144
endif

ifdef TRACE
  TARGET_FLAGS += -Og -g3
  DEFINES += -DTRACE_LEVEL=$(TRACE)
else
  TARGET_FLAGS += -Os
endif

DRIVERS := drivers/humidity.c drivers/soil.c drivers/valve.c \
           drivers/vent.c drivers/clock.c
LOGIC := logic/schedule.c logic/climate.c logic/alarm.c \
         logic/journal.c
SOURCES := main.c boards/$(BOARD).c $(DRIVERS) $(LOGIC)
OBJECTS := $(SOURCES:%.c=$(OUT)/%.o)
CHECKS := $(patsubst checks/%.c,out/host/%,$(wildcard checks/*.c))
LANGUAGES := en de nl
CHAPTERS := overview wiring schedules alarms service
ARCHIVE := $(PROJECT)-$(RELEASE)-$(BOARD).tar.gz

export SOURCE_DATE_EPOCH ?= 1735689600

.PHONY: firmware check lint flash monitor manuals package clean help
.DELETE_ON_ERROR:

firmware: $(OUT)/$(PROJECT).bin ## Build the image for BOARD

$(OUT)/%.o: %.c config.h | $(OUT)
	@mkdir -p $(@D)
	$(TARGET_CC) $(TARGET_FLAGS) $(DEFINES) -Iinclude -MMD -c $< -o $@

# Valve timing is measured in cycles, so it is built the same way every time.
$(OUT)/drivers/valve.o: TARGET_FLAGS += -O2 -fno-inline

$(OUT)/$(PROJECT).elf: $(OBJECTS) boards/$(BOARD).ld
	$(TARGET_CC) $(TARGET_FLAGS) $(LINK_FLAGS) $(OBJECTS) -lm -o $@
	$(SIZE) $@

$(OUT)/$(PROJECT).bin: $(OUT)/$(PROJECT).elf
	$(OBJCOPY) -O binary $< $@
	@bytes=$$(wc -c < $@); \
	if [ $$bytes -gt $(FLASH_LIMIT) ]; then \
	    echo "image too large: $$bytes bytes"; exit 1; \
	fi

config.h: config.toml tools/configure.py
	$(PYTHON) tools/configure.py --board $(BOARD) $< > $@

$(OUT) out/host out/manual:
	mkdir -p $@

$(CHECKS): out/host/%: checks/%.c $(LOGIC) | out/host
	$(HOST_CC) $(HOST_FLAGS) -Iinclude -Ichecks/fakes $^ -lm -o $@

check: $(CHECKS) ## Run the logic on this computer
	@failed=0; for program in $^; do \
	    $$program || failed=1; \
	done; exit $$failed

lint: ## Look for style faults and common mistakes
	clang-format --dry-run --Werror $(SOURCES)
	cppcheck --quiet --error-exitcode=2 -Iinclude $(LOGIC)

flash: $(OUT)/$(PROJECT).bin ## Write the image to a connected board
ifeq ($(BOARD),rev_a)
	@echo "Hold the BOOT button until the light turns amber."
endif
	$(PYTHON) tools/upload.py --port $(PORT) --baud $(BAUD) --verify $<

monitor: ## Show the board's journal
	$(PYTHON) -m serial.tools.miniterm $(PORT) $(BAUD)

# The argument is a language.
define manual_rule
out/manual/$(1).pdf: $(CHAPTERS:%=manual/$(1)/%.md) | out/manual
	pandoc --toc --metadata lang=$(1) --output $$@ $$^
endef

$(foreach language,$(LANGUAGES),$(eval $(call manual_rule,$(language))))

manuals: $(LANGUAGES:%=out/manual/%.pdf) ## Typeset the manual in every language

package: firmware check manuals ## Pack the image and the manuals for the workshop
	tar --create --gzip --file out/$(ARCHIVE) \
	    --directory out $(BOARD)/$(PROJECT).bin manual
	cd out && sha256sum $(ARCHIVE) > $(ARCHIVE).sha256

calibration.csv: probes/readings.csv tools/fit.py
	$(PYTHON) tools/fit.py --degree 3 --reject 2.5 $< > $@

tags: $(SOURCES) ## Index the sources for an editor
	ctags --recurse --languages=C include $^

out/size-report.txt: $(OUT)/$(PROJECT).elf
	$(CROSS)nm --size-sort --radix=d $< | tail -n 40 > $@

out/coverage/index.html: $(CHECKS)
	mkdir -p $(@D)
	gcovr --root . --filter logic/ --fail-under-line 85 --html-details $@

# The recovery image holds the boot loader and the factory settings as well.
$(OUT)/recovery.hex: boot/loader.hex $(OUT)/$(PROJECT).bin calibration.csv
	$(PYTHON) tools/combine.py --loader $(word 1,$^) --image $(word 2,$^) \
	    --settings $(word 3,$^) --offset 0x4000 --output $@

# The bench rig switches real valves, so its checks never run by default.
out/bench.log: $(OUT)/$(PROJECT).bin bench/scenarios.toml
	$(PYTHON) bench/rig.py --port $(PORT) --image $< \
	    --scenarios bench/scenarios.toml --timeout 900 > $@
	grep -c PASSED $@

clean: ## Remove all that was built
	-rm -r out
	rm -f config.h tags

help: ## List these tasks
	@grep -h '^[a-z]*:.*##' $(MAKEFILE_LIST) | sed 's/:.*##/ -/' | sort

-include $(OBJECTS:.o=.d)
