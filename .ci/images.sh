# Docker images made of this machine's own files, so that no check pulls one. Each has a
# label with the check's process id, which images that are built on it inherit.
# shellcheck shell=bash

# base_image TAG: a shell, and the libraries that $SKEWLAB needs.
base_image() {
    local programs=(/bin/sh /bin/grep /bin/rm)
    { printf '%s\n' "${programs[@]}"; ldd "$SKEWLAB" "${programs[@]}" | grep -oP '/\S+(?= \()'; } |
        sort -u | tar --create --dereference --files-from - 2>/dev/null |
        docker import --change "LABEL skewlab-check=$$" - "$1" >/dev/null
}

# The files of Debian's C compiler, its shell and all that they depend on.
compiler_files() {
    apt-cache depends --recurse --installed --important gcc libc6-dev dash | grep '^[a-z]' |
        xargs dpkg-query --show --showformat '${db:Status-Abbrev}${binary:Package}\n' 2>/dev/null |
        sed -n 's/^.i.//p' | xargs dpkg-query --listfiles |
        sed -nE 's#^/(bin|lib|lib64|sbin)/#/usr&#; \#^/(usr/share/|\.$)#d; \#^/#p'
    printf '%s\n' /bin /lib /lib64 /tmp /usr/bin/cc /etc/alternatives/cc
}

# build_image TAG FOLDER: Rust, a C compiler and the crates of Cargo.lock. FOLDER is for scratch.
# Its Cargo does not optimise, which saves most of a build's time and changes no result.
build_image() {
    local root=$2/root archive=$2/image.tar
    mkdir -p "$root/cargo"
    cargo vendor --quiet --locked --respect-source-config "$root/cargo/vendor" >/dev/null
    cat >"$root/cargo/config.toml" <<'TOML'
source.crates-io.replace-with = "vendor"
source.vendor.directory = "/cargo/vendor"
TOML
    { compiler_files || true; } | sort -u |
        tar --create --file "$archive" --no-recursion --ignore-failed-read --files-from - 2>/dev/null
    tar --append --file "$archive" --directory "$root" cargo
    tar --append --file "$archive" --directory "$(rustc --print sysroot)" \
        --transform 's#^#rust/#S' bin/cargo bin/rustc lib
    docker import --change "LABEL skewlab-check=$$" --change "ENV PATH=/rust/bin:/usr/bin CARGO_HOME=/cargo" \
        --change "ENV CARGO_PROFILE_RELEASE_OPT_LEVEL=0" "$archive" "$1" >/dev/null
    rm -rf "$root" "$archive"
}
