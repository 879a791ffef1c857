# conda and its environments are the cell's own, since steps install more into them.
for: [conda-incubator/setup-miniconda]
ignored:
  - miniconda-version
  - "miniforge-*"
  - use-mamba
  - auto-update-conda
  - show-channel-urls
  - use-only-tar-bz2
  - remove-profiles
  - conda-remove-defaults
  - conda-solver
  - pkgs-dirs
  - clean-patched-environment-file
  - add-anaconda-token
  - add-pip-as-python-dependency
  - allow-softlinks
  - "auto-activate*"
  - "run-*"
profile: true
inputs:
  activate-environment: {default: test}
  environment-file: {}
  python-version: {}
  channels: {}
  channel-priority: {}
  condarc-file: {}
  conda-version: {}
  conda-build-version: {}
  mamba-version: {}
  architecture: {}
runs:
  steps:
    - if: inputs.architecture == 'x86'
      uses: todo
      with: {text: conda-incubator/setup-miniconda for 32 bits}
    - if: inputs.channels == '' && inputs.condarc-file == '' && inputs.environment-file == ''
      uses: note
      with: {text: "this step names no channel, so cells use conda-forge"}
    - uses: install
      with: {package: micromamba, version: latest}
    - shell: bash
      env:
        CONDA_VERSION: ${{ inputs.conda-version }}
        BUILD_VERSION: ${{ inputs.conda-build-version }}
        MAMBA_VERSION: ${{ inputs.mamba-version }}
        SETTINGS_FILE: ${{ inputs.condarc-file }}
        CHANNELS: ${{ inputs.channels }}
        PRIORITY: ${{ inputs.channel-priority }}
      run: |
        root=$RUNNER_TEMP/miniconda
        micromamba create --yes --quiet --channel conda-forge --prefix "$root" \
          "conda=${CONDA_VERSION:-*}" "mamba=${MAMBA_VERSION:-*}" ${BUILD_VERSION:+"conda-build=$BUILD_VERSION"}
        if [ -n "$SETTINGS_FILE" ]; then cp "$SETTINGS_FILE" "$root/.condarc"; else CHANNELS=${CHANNELS:-conda-forge}; fi
        for channel in ${CHANNELS//,/ }; do "$root/bin/conda" config --system --append channels "$channel"; done
        [ -z "$PRIORITY" ] || "$root/bin/conda" config --system --set channel_priority "$PRIORITY"
        printf '%s=%s\n' CONDA "$root" MAMBA_ROOT_PREFIX "$root" CONDA_ENVS_PATH "$root/envs" \
          CONDA_ALWAYS_YES true MAMBA_ALWAYS_YES true CONDA_REGISTER_ENVS false >>"$GITHUB_ENV"
        # Unlike conda, mamba does not read SSL_CERT_FILE.
        [ -z "${SSL_CERT_FILE-}" ] || echo "MAMBA_SSL_VERIFY=${MAMBA_SSL_VERIFY:-$SSL_CERT_FILE}" >>"$GITHUB_ENV"
        echo "$root/condabin" >>"$GITHUB_PATH"
    - shell: bash
      env:
        NAME: ${{ inputs.activate-environment || 'base' }}
        FILE: ${{ inputs.environment-file }}
        PYTHON_VERSION: ${{ inputs.python-version }}
      run: |
        case $NAME in
          base) prefix=$CONDA ;;
          */*) prefix=$(realpath -m "${NAME/#\~/$HOME}") ;;
          *) prefix=$CONDA/envs/$NAME ;;
        esac
        [ -d "$prefix" ] || conda create --quiet --prefix "$prefix"
        if [ -n "$PYTHON_VERSION" ]; then
          conda install --quiet --prefix "$prefix" "python=$PYTHON_VERSION"
          echo "python=$PYTHON_VERSION" >"$prefix/conda-meta/pinned"
        fi
        case $FILE in
          '') ;;
          *.yml | *.yaml) conda env update --quiet --prefix "$prefix" --file "$FILE" ;;
          *) conda install --quiet --prefix "$prefix" --file "$FILE" ;;
        esac
        rm -f "$prefix/conda-meta/pinned"
        printf '. %q && conda activate %q\n' "$CONDA/etc/profile.d/conda.sh" "$prefix" >"$RUNNER_TEMP/.profile"
