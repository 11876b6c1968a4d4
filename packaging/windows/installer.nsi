; A per-user installer: it needs no administrator. `packaging/build windows` defines VERSION, BUNDLE, ICON and OUTPUT.
!include MUI2.nsh
!include LogicLib.nsh

; Windows builds of NSIS ship only 32-bit stubs, and a 64-bit Wine runs only 64-bit ones.
!if /FileExists "${NSISDIR}/Stubs/zlib-amd64-unicode"
    Target amd64-unicode
!else
    Unicode true
!endif

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\memtray"
!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
!define STOP_ATTEMPTS 40

Name memtray
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\memtray"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName memtray
VIAddVersionKey /LANG=0 FileDescription "memtray installer"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\memtray-tray.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString InUse ${LANG_ENGLISH} "An agent is still using memtray. Close your agents, then try again."
LangString InUse ${LANG_SIMPCHINESE} "仍有智能体在使用 memtray。请先关闭它们，然后重试。"
LangString Kept ${LANG_ENGLISH} "Your memory is kept, in $LOCALAPPDATA\memtray (or in MEMTRAY_HOME, where that is set)."
LangString Kept ${LANG_SIMPCHINESE} "你的记忆仍保留在 $LOCALAPPDATA\memtray（若设置了 MEMTRAY_HOME，则在该目录）。"

; Windows cannot replace a running program, so nothing is changed until this one can be opened for writing.
!macro WaitUntilFree PROGRAM
    StrCpy $1 0
    ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        Sleep 500
        IntOp $1 $1 + 1
        ${If} $1 >= ${STOP_ATTEMPTS}
            MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(InUse)" /SD IDCANCEL IDRETRY +2
            Abort "$(InUse)"
            StrCpy $1 0
        ${EndIf}
    ${Loop}
!macroend

!macro RemoveProgram
    ${If} ${FileExists} "$INSTDIR\memtray.exe"
        nsExec::Exec /TIMEOUT=90000 '"$INSTDIR\memtray.exe" quit'
        Pop $0
        !insertmacro WaitUntilFree memtray.exe
        !insertmacro WaitUntilFree memtray-tray.exe
        RMDir /r "$INSTDIR\_internal"
        Delete "$INSTDIR\memtray.exe"
        Delete "$INSTDIR\memtray-tray.exe"
    ${EndIf}
!macroend

Section Install
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\memtray.lnk" "$INSTDIR\memtray-tray.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName memtray
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\memtray-tray.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\memtray.lnk"
    DeleteRegValue HKCU "${RUN_KEY}" memtray
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    MessageBox MB_OK|MB_ICONINFORMATION "$(Kept)" /SD IDOK
SectionEnd
