# The variables and rules of a Makefile from STM32CubeMX, for QEMU's STM32F405.
TARGET = firmware
BUILD_DIR = build
C_SOURCES = $(wildcard Core/Src/*.c Drivers/*/Src/*.c)
ASM_SOURCES = startup.s

CC = arm-none-eabi-gcc
AS = $(CC) -x assembler-with-cpp
MCU = -mcpu=cortex-m4 -mthumb
CFLAGS += $(MCU) -Og -Wall -Wextra -Werror -fdata-sections -ffunction-sections -g -gdwarf-2
CFLAGS += -MMD -MP -MF"$(@:%.o=%.d)"
LDFLAGS = $(MCU) -specs=nano.specs -Tflash.ld -lc -lnosys -Wl,-Map=$(BUILD_DIR)/$(TARGET).map,--cref

OBJECTS = $(patsubst %,$(BUILD_DIR)/%.o,$(basename $(notdir $(C_SOURCES) $(ASM_SOURCES))))
vpath %.c $(dir $(C_SOURCES))

$(BUILD_DIR)/$(TARGET).elf: $(OBJECTS) Makefile
	$(CC) $(OBJECTS) $(LDFLAGS) -o $@
$(BUILD_DIR)/%.o: %.c Makefile | $(BUILD_DIR)
	$(CC) -c $(CFLAGS) -Wa,-a,-ad,-alms=$(@:.o=.lst) $< -o $@
# The assembler gets CFLAGS, and with them the plugin.
$(BUILD_DIR)/%.o: %.s Makefile | $(BUILD_DIR)
	$(AS) -c $(CFLAGS) $< -o $@
$(BUILD_DIR):
	mkdir $@
-include $(wildcard $(BUILD_DIR)/*.d)
