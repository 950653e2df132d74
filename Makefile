# The front door. CMake does the building.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PYTHON ?= python3
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 10
FUZZ_TARGETS ?= data table arff npy range model
BENCH ?= speed auto
VENV := build/venv
C_FILES = $(shell find include src cli tests examples packaging -name '*.[ch]') $(wildcard r/src/*.[ch])
COMMAND_TESTS := tests --ignore tests/python --ignore tests/release --ignore tests/docs
SANITIZE := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
# Under random addresses, about one start of wine in 10,000 finds the address of its shared page taken.
FIXED_ADDRESSES := setarch -R
MAKEFLAGS += --no-print-directory

# $(call build,FOLDER,CMAKE FLAGS,BUILD FLAGS)
define build
@cmake -S . -B $(1) $(2) -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
@cmake --build $(1) $(3) --parallel $(JOBS) -- --silent
endef

.PHONY: all r test-r demo docs wheel test-slow test test-sanitized test-threads test-packages test-neon windows test-windows test-windows-wheel test-windows-quick fuzz lint format bench bench-r experiments clean

all:
	@scripts/install-packages build
	$(call build,build)

demo: all
	@examples/sensors/demo.sh build/accgen

$(VENV)/ready: tests/requirements.txt
	@scripts/install-packages build test
	@echo "Installing into $(VENV):" $$(sed 's/[<>=[;].*//' $<)
	@$(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

test: $(VENV)/ready
	@scripts/install-packages build test
	$(call build,build,-DACCGEN_TESTS=ON)
	@cd build && ctest --output-on-failure --parallel $(JOBS)
	@$(VENV)/bin/pytest -q -n $(JOBS)

test-sanitized: $(VENV)/ready
	$(call build,build/sanitized,-DACCGEN_TESTS=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O1 -g1 $(SANITIZE)")
	@cd build/sanitized && ctest --output-on-failure --parallel $(JOBS)
	@ACCGEN=build/sanitized/accgen $(VENV)/bin/pytest -q $(COMMAND_TESTS)

test-threads: $(VENV)/ready
	@scripts/install-packages fuzz
	$(call build,build/threads,-DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O2 -g1 -fsanitize=thread")
	@ACCGEN=build/threads/accgen setarch -R $(VENV)/bin/pytest -q $(COMMAND_TESTS) -n $(JOBS) -k threads

fuzz:
	@scripts/install-packages build test fuzz
	$(call build,build/fuzz,-DACCGEN_TESTS=ON -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link",--target fuzz)
	@printf '%s\n' $(FUZZ_TARGETS) | xargs -n 1 -P $(JOBS) scripts/fuzz $(FUZZ_SECONDS)

wheel: $(VENV)/ready
	@rm -rf build/dist
	@$(VENV)/bin/python -m build --outdir build/dist/plain . >build/wheel.log 2>&1 || { cat build/wheel.log; exit 1; }
	@PATH="$(CURDIR)/$(VENV)/bin:$$PATH" auditwheel repair --wheel-dir build/dist build/dist/plain/*.whl 2>build/wheel.log || { cat build/wheel.log; exit 1; }
	@ls build/dist/*.whl

r:
	@scripts/install-packages build r
	@rm -rf build/r && mkdir -p build/r
	@cd build/r && R CMD build $(CURDIR)/r >build.log 2>&1 || { cat build.log; exit 1; }
	@ls build/r/*.tar.gz

test-r: r all $(VENV)/ready
	@tests/r/run $(VENV)

docs: $(VENV)/ready
	@$(VENV)/bin/mkdocs build --strict

test-slow: fuzz $(VENV)/ready all
	@scripts/install-packages browser
	@$(VENV)/bin/pytest -q tests/report/in_browser.py
	@$(VENV)/bin/pip install -q "tokenizers<1" huggingface_hub && PYTHONPATH=build/python $(VENV)/bin/python examples/zero_shot.py
	@scripts/install-packages r && tests/r/install-from-git
	@ACCGEN_SWEEP=fine $(VENV)/bin/pytest -q -n $(JOBS) tests/python/test_no_cliffs.py
	@$(MAKE) experiments EXPERIMENT_FLAGS=--quick

test-packages: all wheel
	@scripts/install-packages packages
	@tests/packages.sh $(VENV)/bin/python

test-neon:
	@scripts/install-packages build neon
	$(call build,build/neon,-DACCGEN_TESTS=ON -DACCGEN_CORE_ONLY=ON -DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/tests/kernel/aarch64.cmake)
	@cd build/neon && ctest --output-on-failure

build/windows/sources/ready: packaging/windows/fetch-sources
	@scripts/install-packages windows
	@packaging/windows/fetch-sources build/windows/sources

windows: $(VENV)/ready build/windows/sources/ready
	@scripts/install-packages build windows
	$(call build,build/windows,-DACCGEN_TESTS=ON -DCMAKE_TOOLCHAIN_FILE=$(CURDIR)/packaging/windows/toolchain.cmake)
	@packaging/windows/package $(VENV)/bin/python

test-windows: windows all
	@$(FIXED_ADDRESSES) tests/windows/run $(VENV) . $(COMMAND_TESTS) tests/windows/exchange.py -n $(JOBS)

test-windows-wheel: windows all
	@$(FIXED_ADDRESSES) tests/windows/run-wheel $(VENV) $(COMMAND_TESTS) tests/windows/exchange.py -n $(JOBS)

test-windows-quick: windows all
	@$(FIXED_ADDRESSES) tests/windows/run $(VENV) 'api|example' tests/windows/exchange.py

lint: $(VENV)/ready
	@scripts/install-packages lint neon windows r
	@cmake -S . -B build -DACCGEN_TESTS=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@scripts/check-includes
	@clang-format --dry-run --Werror $(C_FILES)
	@scripts/tidy $(JOBS) $(filter %.c,$(C_FILES))
	@$(VENV)/bin/ruff check --quiet
	@$(VENV)/bin/ruff format --check --quiet
	@$(VENV)/bin/mypy
	@Rscript -e 'found <- lintr::lint_package("r"); print(found); quit(status = length(found) > 0)'

format: $(VENV)/ready
	@clang-format -i $(C_FILES)
	@$(VENV)/bin/ruff format --quiet

bench: all $(VENV)/ready
	@scripts/install-packages bench
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check scikit-learn-intelex
	@for name in $(BENCH); do PYTHONPATH=$(CURDIR)/build/python $(VENV)/bin/python bench/$$name.py $(BENCH_FLAGS) || exit; done

bench-r: r
	@scripts/install-packages bench
	@R CMD INSTALL --library=build/r build/r/accgen_*.tar.gz >build/r/install.log 2>&1
	@R_LIBS=build/r Rscript bench/e1071.R

experiments: all $(VENV)/ready
	@scripts/install-packages experiments
	@PYTHONPATH=build/python $(VENV)/bin/python experiments/run.py $(EXPERIMENT_FLAGS)

clean:
	rm -rf build
