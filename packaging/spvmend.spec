Name:           spvmend
Version:        0.3.0
Release:        1%{?dist}
Summary:        Work around faults in OpenCL and Vulkan drivers
License:        MIT
Source0:        %{name}-%{version}.tar.xz

BuildRequires:  cmake >= 3.20
BuildRequires:  gcc
BuildRequires:  gcc-c++
BuildRequires:  make
BuildRequires:  python3
BuildRequires:  pkgconfig(level-zero)
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(mpfr) >= 4.2
BuildRequires:  pkgconfig(zlib)
BuildRequires:  pkgconfig(OpenCL)
BuildRequires:  pkgconfig(SPIRV-Headers)
BuildRequires:  pkgconfig(SPIRV-Tools)
BuildRequires:  pkgconfig(vulkan)
BuildRequires:  vulkan-headers
Requires:       %{name}-data >= %{version}
Recommends:     cvise
Recommends:     oclgrind
Recommends:     spirv-tools
Suggests:       glslang
Suggests:       pocl

# The layers are opened by path, and are no libraries for others to link.
%global __provides_exclude_from ^%{_libdir}/%{name}/

%description
spvmend sits between a compute program and its driver. It knows which driver
has which fault, and changes the program's SPIR-V, source or build options so
that the fault is not triggered. The program itself needs no change.

Once it is installed, Vulkan programs are mended with no variable set. So are
OpenCL programs whose loader reads /etc/OpenCL/layers; for others, see
"spvmend env".

%package data
Summary:        Database of OpenCL and Vulkan driver faults for spvmend
BuildArch:      noarch
Conflicts:      %{name} < 0.3.0

%description data
The quirk database, the rules and preludes that mend code, and the probes that
show each fault. It can be upgraded on its own.

%prep
%autosetup

# Plain cmake, as distributions disagree on what their cmake macros do.
%build
%set_build_flags
cmake -S . -B build -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib}
cmake --build build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
mkdir -p %{buildroot}%{_sysconfdir}/OpenCL/layers
echo %{_libdir}/%{name}/libspvmend-opencl-layer.so >%{buildroot}%{_sysconfdir}/OpenCL/layers/%{name}.lay

%check
build/bin/spvmend check %{buildroot}%{_datadir}/%{name}

# What `spvmend update --system` installed.
%postun
if [ "$1" -eq 0 ]; then
    rm -rf /var/lib/spvmend
fi

%files
%license LICENSE
%{_bindir}/%{name}
%{_libdir}/%{name}/
%dir %{_sysconfdir}/OpenCL
%dir %{_sysconfdir}/OpenCL/layers
%{_sysconfdir}/OpenCL/layers/%{name}.lay
%dir %{_datadir}/vulkan
%dir %{_datadir}/vulkan/implicit_layer.d
%{_datadir}/vulkan/implicit_layer.d/*
%{_datadir}/bash-completion/
%{_datadir}/fish/
%{_datadir}/zsh/
%doc %{_datadir}/doc/%{name}/
%{_mandir}/man1/*
%{_mandir}/man5/*

%files data
%license LICENSE
%{_datadir}/%{name}/

%changelog
* Tue Dec 29 2026 The spvmend developers <developers@spvmend.invalid> - 0.3.0-1
- Add verify and reduce, which find a fault in a program's own launches, and
  hunt, which tests a driver with generated programs.
- Mend OpenCL C with overloads from the rules, in a shadow program, so that a
  correct program keeps its meaning. Stored preludes keep working.
- Reach operators in source: by PTX on NVIDIA, and by SPIR-V on Rusticl and
  Intel's CPU runtime.
- Mend barriers and short subgroups on PoCL, and many faults of built-ins.
- Add run --require and --strict. The summary says why a fix was not applied.
- probe lists only what is wrong; --all gives every row. rewrite exits 1 when
  a patch cannot finish.
- Pass a signal on to the job once. Refuse a damaged gzip bundle.
- Keep notes on saved binaries in ~/.cache/spvmend, and add a macro to
  CHIP_JIT_FLAGS, so that warm caches are safe.
- Read data format 3. Files in formats 1 and 2 need no change.

* Fri Dec 25 2026 The spvmend developers <developers@spvmend.invalid> - 0.2.0-1
- Mend PoCL 7's repeated loads from global memory in SPIR-V, and the rounding
  of a constant NaN in a float2.
- Build the original source when Intel's CPU runtime refuses a fix.
- Make the default fixes for PoCL and NVIDIA cheaper.
- Read data format 2. Files in format 1 need no change.

* Fri Dec 25 2026 The spvmend developers <developers@spvmend.invalid> - 0.1.0-1
- First release.
